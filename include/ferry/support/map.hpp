// An ordered map with the few operations that Checked needs, since each std::map would add to the time to compile
// every program.
#pragma once

#include <ferry/support/exchange.hpp>

#include <cstdint>
#include <utility>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// A skip list. As in std::map, an entry stays where it is until it is erased.
template <class Key, class Value>
class Map {
    static constexpr int levels = 12; // each has about a quarter of the nodes of the one below

public:
    struct Entry {
        Key const key;
        Value value;
    };

private:
    struct Node {
        Entry entry;
        Node* next[levels]{};
    };

public:
    struct Iterator {
        Node* node;
        Entry& operator*() const { return node->entry; }
        Entry* operator->() const { return &node->entry; }
        Iterator next() const { return {node->next[0]}; }
        void operator++() { node = node->next[0]; }
        bool operator==(Iterator const&) const = default;
    };

    Map() = default;
    Map(Key const& key, Value value) { insert(key, std::move(value)); }
    Map(Map const& other) : Map() {
        for (Entry const& entry : other) {
            insert(entry.key, entry.value);
        }
    }
    Map(Map&& other) noexcept { swap(other); }
    Map& operator=(Map other) noexcept {
        swap(other);
        return *this;
    }
    ~Map() {
        while (first_[0] != nullptr) {
            delete detail::exchange(first_[0], first_[0]->next[0]);
        }
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Iterator begin() const { return {first_[0]}; }
    Iterator end() const { return {nullptr}; }

    /// The first entry whose key is not less.
    Iterator lowerBound(Key const& key) const { return {*pathTo(key).links[0]}; }

    Iterator find(Key const& key) const {
        Iterator const at = lowerBound(key);
        return at != end() && at->key == key ? at : end();
    }

    bool contains(Key const& key) const { return find(key) != end(); }

    Value& operator[](Key const& key) {
        Iterator const at = find(key);
        return at != end() ? at->value : insert(key, Value());
    }

    /// `key` is not there yet.
    Value& insert(Key const& key, Value value) {
        Node* const node = new Node{{key, std::move(value)}};
        Path const path = pathTo(key);
        random_ = random_ * 6364136223846793005U + 1442695040888963407U;
        int const top = __builtin_clzll(random_ | 1U) / 2;
        for (int level = 0; level <= top && level < levels; ++level) {
            node->next[level] = detail::exchange(*path.links[level], node);
        }
        ++size_;
        return node->entry.value;
    }

    /// Returns the entry after it.
    Iterator erase(Iterator at) {
        Path const path = pathTo(at->key);
        for (int level = 0; level < levels && *path.links[level] == at.node; ++level) {
            *path.links[level] = at.node->next[level];
        }
        --size_;
        Iterator const next = at.next();
        delete at.node;
        return next;
    }

    /// Whether it was there.
    bool erase(Key const& key) {
        Iterator const at = find(key);
        bool const found = at != end();
        if (found) {
            erase(at);
        }
        return found;
    }

    template <class F>
    void eraseIf(F const& unwanted) {
        for (Iterator at = begin(); at != end();) {
            at = unwanted(*at) ? erase(at) : at.next();
        }
    }

private:
    void swap(Map& other) noexcept {
        std::swap(first_, other.first_);
        std::swap(size_, other.size_);
    }

    /// On each level, the pointer to the first node whose key is not less.
    struct Path {
        Node** links[levels];
    };

    Path pathTo(Key const& key) const {
        Path path{};
        auto** next = const_cast<Node**>(first_);
        for (int level = levels - 1; level >= 0; --level) {
            while (next[level] != nullptr && next[level]->entry.key < key) {
                next = next[level]->next;
            }
            path.links[level] = &next[level];
        }
        return path;
    }

    Node* first_[levels]{};
    std::size_t size_ = 0;
    std::uint64_t random_ = 0x9E3779B97F4A7C15U;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
