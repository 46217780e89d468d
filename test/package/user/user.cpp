bool works();

int main() {
    return works() ? 0 : 1;
}
