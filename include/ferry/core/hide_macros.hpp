// Sets aside other people's macros whose names ferry or its dependencies use, until restore_macros.hpp. The headers
// that programs include stand between the two, which nest, and so have no `#pragma once`.
//
// No header that ferry includes may define one of these names: restoring would take that macro from the program.
#include <ferry/core/requirements.hpp>

#ifndef FERRY_DETAIL_FOREIGN_MACROS
// clang-format off
#define FERRY_DETAIL_FOREIGN_MACROS(each) \
    each(A) each(B) each(C) each(D) each(E) each(F) each(G) each(I) each(K) each(M) each(N) each(O) each(P) each(Q) \
    each(R) each(S) each(T) each(U) each(V) each(W) each(complex) each(imaginary) each(Real) each(Scalar) \
    each(Above) each(Always) each(Below) each(Bool) each(Complex) each(Convex) each(False) each(None) each(Region) \
    each(Status) each(Success) each(True) each(Unsorted) each(index) each(B0) each(bell) each(border) each(box) \
    each(clear) each(columns) each(device_type) each(erase) each(lines) each(move) each(refresh) each(tab) \
    each(timeout) each(major) each(minor) each(direct) each(opaque) each(emit) each(foreach) each(forever) \
    each(signals) each(slots) each(Abs) each(Copy) each(Free) each(Max) each(Min) each(Move) each(check) each(error) \
    each(far) each(length) each(likely) each(max) each(min) each(near) each(require) each(small) each(unlikely) \
    each(verify) \
    each(FERRY_DETAIL_HIDING)
// clang-format on
#define FERRY_DETAIL_MACRO_PRAGMA(text) _Pragma(#text)
#define FERRY_DETAIL_PUSH_MACRO(name) FERRY_DETAIL_MACRO_PRAGMA(push_macro(#name))
#define FERRY_DETAIL_POP_MACRO(name) FERRY_DETAIL_MACRO_PRAGMA(pop_macro(#name))
#endif

FERRY_DETAIL_FOREIGN_MACROS(FERRY_DETAIL_PUSH_MACRO)
#define FERRY_DETAIL_HIDING

// <complex.h>, and the sizes and types that programs define
#undef A
#undef B
#undef C
#undef D
#undef E
#undef F
#undef G
#undef I
#undef K
#undef M
#undef N
#undef O
#undef P
#undef Q
#undef R
#undef S
#undef T
#undef U
#undef V
#undef W
#undef complex
#undef imaginary
#undef Real
#undef Scalar

// X11
#undef Above
#undef Always
#undef Below
#undef Bool
#undef Complex
#undef Convex
#undef False
#undef None
#undef Region
#undef Status
#undef Success
#undef True
#undef Unsorted
#undef index

// <termios.h>, <curses.h> and <term.h>
#undef B0
#undef bell
#undef border
#undef box
#undef clear
#undef columns
#undef device_type
#undef erase
#undef lines
#undef move
#undef refresh
#undef tab
#undef timeout

// <sys/sysmacros.h>, <sys/dir.h> and <rpc/key_prot.h>
#undef major
#undef minor
#undef direct
#undef opaque

// Qt
#undef emit
#undef foreach
#undef forever
#undef signals
#undef slots

// The C interfaces of Perl, PostgreSQL and R, and many a project's own
#undef Abs
#undef Copy
#undef Free
#undef Max
#undef Min
#undef Move
#undef check
#undef error
#undef far
#undef length
#undef likely
#undef max
#undef min
#undef near
#undef require
#undef small
#undef unlikely
#undef verify
