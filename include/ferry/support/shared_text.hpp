// Text that is usually absent, and then costs no more to pass on than a pointer.
#pragma once

#include <ferry/support/ref.hpp>

#include <string>
#include <string_view>

namespace ferry::detail {

class SharedText {
public:
    template <std::convertible_to<std::string_view> Text>
    SharedText& operator=(Text const& text) {
        std::string_view const view = text;
        kept_ = view.empty() ? nullptr : new Kept<std::string>(std::string(view));
        return *this;
    }

    bool empty() const { return !kept_; }
    char const* text() const { return kept_ ? kept_->value.c_str() : ""; }

private:
    Ref<Kept<std::string>> kept_;
};

} // namespace ferry::detail
