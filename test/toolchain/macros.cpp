// ferry compiles after the macros of common headers, and leaves them as they were.
#include <X11/Xlib.h>
#include <X11/Xos.h>
#include <X11/Xutil.h>
#include <complex.h>
#include <sys/dir.h>
#include <sys/sysmacros.h>
#include <termios.h>

// With the macros that <curses.h> has only outside C++.
#include <curses.h>
#include <term.h>
#define move(y, x) wmove(stdscr, (y), (x))
#define clear() wclear(stdscr)
#define erase() werase(stdscr)

// Qt's
#define slots
#define signals public
#define emit
#define forever for (;;)
#define foreach(variable, container) for (variable : container)

// A program's own
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) < (b) ? (b) : (a))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define check(x) static_assert(x)
#define N 100

#include HEADER

check(min(N, 3) + max(1, 2) == 5);
check(Success == 0 && None == 0 && True == 1 && Complex == 0 && Above == 0 && B0 == 0);

#if !defined(I) || !defined(Status) || !defined(major) || !defined(columns) || !defined(move) || !defined(slots)
#error "a macro was lost"
#endif
#if defined(T) || defined(near) || defined(FERRY_DETAIL_HIDING)
#error "a macro was gained"
#endif
