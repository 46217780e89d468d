// The unit that queues, graphs and Checked deal in: an operation, and the memory that it touches.
#pragma once

#include <ferry/contract/stream.hpp>
#include <ferry/support/list.hpp>
#include <ferry/support/shared_text.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Sequencer;

/// The number of an operation in its queue, from 1.
using Ticket = std::uint64_t;

/// The number of a queue, which no other ever has.
using Timeline = std::uint64_t;

template <class T>
constexpr char const* signatureWith() {
    return __PRETTY_FUNCTION__;
}

/// Whose code an operation runs.
enum class Subject {
    ferry,
    kernel, // or an algorithm
    hostTask,
    nativeCalls, // what they throw goes to the next wait, even where they run during the call
};

class KeptBufferNames : public Counted, public BufferNames {};

/// What messages and profilers call an operation.
struct Caption {
    char const* verb = "";
    Location where{};
    Subject subject = Subject::ferry;
    char const* signature = ""; // of signatureWith, where the operation has a function of the user's
    SharedText name{};
    Ref<KeptBufferNames> buffers{}; // under FERRY_CHECK_BOUNDS
    bool single = false;            // a kernel of one position or block, which may use threads as a host task does

    template <class F>
    void describe(Subject role) {
        subject = role;
        signature = signatureWith<std::decay_t<F>>();
    }

    bool runsUserCode() const { return subject != Subject::ferry; }

    /// The given name, else the kernel's type, else the verb.
    FERRY_DETAIL_OUTLINE std::string title() const {
        char const* const type = name.empty() ? std::strstr(signature, "T = ") : nullptr;
        if (type != nullptr) {
            std::string title = format("%.*s", static_cast<int>(std::strlen(type)) - 5, type + 4);
            char const* const versioned = "ferry::" FERRY_DETAIL_ABI_TEXT "::"; // as g++ spells it
            while (char const* const found = std::strstr(title.c_str(), versioned)) {
                title = format("%.*sferry::%s", static_cast<int>(found - title.c_str()), title.c_str(),
                               found + std::strlen(versioned));
            }
            return title;
        }
        return format("%s", !name.empty() ? name.text() : *signature != '\0' ? signature : verb);
    }

    FERRY_DETAIL_OUTLINE std::string text() const {
        return name.empty() && *signature == '\0'
                   ? format("%s at %s:%d", verb, where.file, where.line)
                   : format("%s '%s' at %s:%d", verb, title().c_str(), where.file, where.line);
    }
};

/// Something that a queue does. An operation of a graph runs many times, and on several queues.
class Operation : public Counted {
public:
    FERRY_DETAIL_SMALL Operation() = default;
    FERRY_DETAIL_SMALL ~Operation() override = default;

    /// On a stream, enqueues; elsewhere, does the work. A host step is run once its stream has drained.
    virtual void run(backend::Target const& target) = 0;

    /// Whether `issue` can do it during the call, with no waiting. Both are called in the queue's turn.
    virtual bool canIssue(backend::Target const& target) { return target.stream != nullptr && !hostStep; }
    virtual void issue(backend::Target const& target) { run(target); }

    /// Whether `run`, with no stream, must follow `issue`, which on a shared stream may have overtaken host steps.
    virtual bool followsUp(bool /*overtook*/) const { return false; }

    /// Whether, as a step of the host, it hands work to a GPU's driver, or waits for a step that will.
    virtual bool needsDriver() const { return false; }

    /// What it copies or fills, if that is all that it does.
    virtual Transfer const* transfer() const { return nullptr; }

    bool hostStep = false;
    Caption caption;
    Ref<Counted> survey; // what the executor has noted of a kernel's arrays, for its launches
};

template <class F>
class FunctionOperation final : public Operation {
public:
    explicit FunctionOperation(F&& function) : function_(std::move(function)) {}
    ~FunctionOperation() override = default;
    void run(backend::Target const& target) override {
        function_({target.driver, target.stream, target.drained, target.separate, &caption, survey.get()});
    }

private:
    F function_;
};

template <class F>
Ref<Operation> makeOperation(F&& function) {
    return Ref<Operation>::first(new FunctionOperation<std::remove_cvref_t<F>>(std::forward<F>(function)));
}

/// Memory that queued work can be given.
class Resource : public Counted {
public:
    Resource(Box const& memory, Place const& where) : box(memory), place(where), opening(where.driver->opening) {}
    FERRY_DETAIL_OUTLINE ~Resource() override = default;

    Box box; // all of it
    Place place;
    int opening; // of the place's driver, when the memory was got
    std::string label;
    Atomic<bool> written{true};
    // The first queue to use it notes its latest ticket here, under its own lock, so most launches take no other.
    Atomic<Sequencer*> home{nullptr};
    Atomic<Ticket> homeTicket{0};
    Ticket countedAt = 0;       // the home queue's own note
    bool borrowed = false;      // the last handle waits
    bool owned = true;          // the memory ends with this object
    bool nameless = false;      // ferry allocated it, so it is no variable of the program
    bool ofVector = false;      // it belongs to a std::vector, so that is true too
    bool temporary = false;     // of a graph, whose replays take turns with it
    bool sameAsSource = false;  // on Checked: a result of makeAvailable, in the memory of a peer
    Ref<Counted> checkedLayout; // where Checked has allocated it, with guard bytes around
    Ref<Counted> checkNote;     // Checked's own
    void (*awaited)(Sequencer& queue, Resource& self) = nullptr; // orders each use after the contents are ready

    FERRY_DETAIL_OUTLINE static std::string describe(Resource const* resource) {
        if (resource == nullptr) {
            return format("host memory");
        }
        return resource->label.empty() ? format("an unlabelled buffer on %s", resource->place.driver->title())
                                       : format("'%s' on %s", resource->label.c_str(), resource->place.driver->title());
    }

    /// Refuses memory that a reset has freed. Its address may be another's by now. The device of the call's queue,
    /// `user`, is not asked: a queue from before a reset fails by itself, and a new one has noticed it.
    FERRY_DETAIL_OUTLINE static void requireLive(Resource const* resource, backend::Driver const* user = nullptr) {
        if (resource == nullptr) {
            return;
        }
        backend::Driver& owner = *resource->place.driver;
        if (&owner != user && owner.hasStreams()) {
            owner.streams->noticeReset();
        }
        if (resource->opening != owner.opening) {
            fail(ErrorCode::driver, "%s is gone, since its device has been reset; allocate it anew",
                 describe(resource).c_str());
        }
    }
};

struct Access {
    /// `prepares` is the allocation itself, which orders like a write and leaves no contents.
    enum class Kind { reads, writes, prepares };

    Resource* resource = nullptr; // null for a bare range or view
    Box box;
    Kind kind = Kind::reads;
    bool takenAsConst = false; // on Checked: it counts as written, but the kernel cannot change it
    bool ofVector = false;     // as for a Resource, where there is none
};

template <class T>
inline constexpr Access::Kind accessTo = std::is_const_v<T> ? Access::Kind::reads : Access::Kind::writes;

template <std::size_t Size>
struct BytesOfOne {
    constexpr BytesOfOne() {
        for (unsigned char& byte : bytes) {
            byte = 1;
        }
    }
    unsigned char bytes[Size]{};
};

template <auto>
struct AsTemplateArgument;

/// Whether `T` is sure to hold no pointer: one that is made from bytes can be no template argument.
template <class T>
concept PointerFree =
    alignof(T) < alignof(void*) || std::is_arithmetic_v<T> ||
    (sizeof(T) <= 1024 && requires { typename AsTemplateArgument<__builtin_bit_cast(T, BytesOfOne<sizeof(T)>{})>; });

/// What makes a result of makeAvailable differ from any other copy.
enum class Loan { none, shared, exclusive };

/// In a copy, the first access is the destination and the second the source.
enum class Copying { none, plain, makesAvailable };

struct Work {
    FERRY_DETAIL_OUTLINE void access(Resource* resource, Box const& box, Access::Kind kind) {
        if (box.bytes() != 0) {
            addAccess(resource, kind).box = box;
        }
    }

    /// With an empty box.
    FERRY_DETAIL_SMALL Access& addAccess(Resource* resource, Access::Kind kind) {
        Access& added = accesses.add();
        added.resource = resource;
        added.kind = kind;
        return added;
    }

    Ref<Operation> operation;
    List<Access> accesses;
    Index copies = 0;
    Index bytesCopied = 0;
    Copying copying = Copying::none;

    Loan loan = Loan::none; // `borrower` stands for `lent` from here on
    Ref<Resource> borrower{};
    Ref<Kept<Box>> lent{};

    /// The caller's handles keep the resources of `accesses` alive during the call; this keeps the others, and a
    /// graph's.
    List<Ref<Resource>> kept{};

    bool mayHoldPointers = false; // the elements of a kernel's arguments
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
