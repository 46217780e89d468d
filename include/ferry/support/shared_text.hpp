// Text that is usually absent, and then costs no more to pass on than a pointer.
#pragma once

#include <ferry/support/ref.hpp>

#include <string>
#include <string_view>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class SharedText {
public:
    SharedText& operator=(std::string_view text) {
        kept_ = text.empty() ? nullptr : new Kept<std::string>(std::string(text.data(), text.size()));
        return *this;
    }

    bool empty() const { return !kept_; }
    char const* text() const { return kept_ ? kept_->value.c_str() : ""; }

private:
    Ref<Kept<std::string>> kept_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
