"""Run a C or C++ program under the compiler's address and undefined-behaviour sanitizers.

An overflow may do no harm here and still fail on the judge, so a program that has passed is built
again with them. They do not see a variable that is read before it is set.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rps_cp.errors import StrategyError
from rps_cp.process.command import run_command
from rps_cp.process.watcher import Limits
from rps_cp.strategies.programs.build import CompiledProgram, build
from rps_cp.strategies.programs.crashes import crash_location, crash_summary
from rps_cp.strategies.programs.program import Program
from rps_cp.stress.programs.source_hints import line_hint

_FLAGS = ("-O0", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
# A vector's spare capacity is valid memory. These catch an index into it, and then a pointer.
_CHECKED_CONTAINERS = ("-D_GLIBCXX_ASSERTIONS", "-D_GLIBCXX_SANITIZE_VECTOR")
_OPTIONS = ("ASAN_OPTIONS=detect_leaks=0:handle_abort=1", "UBSAN_OPTIONS=print_stacktrace=1")
_INDEX_ASSERTION = r"Assertion .(__n|__pos|index) <=? (this->)?size\(\)' failed"
_LIMITS = Limits(seconds=10, megabytes=2048)
_LARGEST_STACK_MB = 1024  # that the address sanitizer keeps track of
_SECONDS_IN_ALL = 20  # such a copy may be fifty times slower than the program itself

# `cin >> x` writes to x inside GCC's own library, where the sanitizers see no overflow. These
# functions take the place of the library's, and are compiled with the sanitizers.
_CHECKED_READING = """
#include <cstring>
#if _GLIBCXX_RELEASE >= 11
#undef _GLIBCXX_EXTERN_TEMPLATE
#include <istream>
#define CHECKED(Number, Read) template<> std::istream& std::istream::operator>>(Number& number) { \\
    Read read{}; if (_M_extract(read) || !eof()) number = read; return *this; }
#define PLAIN(Number) CHECKED(Number, Number)
CHECKED(short, long) CHECKED(int, long) PLAIN(long) PLAIN(long long) PLAIN(bool)
PLAIN(unsigned short) PLAIN(unsigned) PLAIN(unsigned long) PLAIN(unsigned long long)
PLAIN(float) PLAIN(double) PLAIN(long double)
template std::istream& std::operator>>(std::istream&, char&);
void std::__istream_extract(std::istream& in, char* array, std::streamsize room) {
    if (in.width() > 0 && in.width() < room) room = in.width();
    in.width(room - 1);
    std::string word;
    if (in >> word) std::strcpy(array, word.c_str());
}
#endif
"""
# The library checks the index of every vector but this one. At -O0, these two take its place.
_CHECKED_BITS = """
#include <cassert>
#include <vector>
#ifdef __GLIBCXX__
using Bits = std::vector<bool>;
#define AT { assert(index < size()); return begin()[index]; }
template<> Bits::reference Bits::operator[](size_type index) AT
template<> Bits::const_reference Bits::operator[](size_type index) const AT
#endif
"""


class SanitizedCopy:
    """A second build of a program. `clean_runs` counts the runs that ended with no complaint."""

    def __init__(self, program: Program) -> None:
        self._path, self._seconds_used, self.clean_runs = program.path, 0.0, 0
        self._built = None
        with suppress(StrategyError):  # not every compiler has the sanitizers
            self._built = _build_sanitized(program)

    def blame(self, text: str, stack_mb: float | None = None) -> list[str]:
        """Return a hint on the line that the sanitizers blame on this input, if there is one.

        This copy needs far more stack than the program. So an overflow of the stack is only blamed
        if the program has crashed too, with the stack of `stack_mb` that the copy then gets.
        """
        if not self._built or self._seconds_used > _SECONDS_IN_ALL:
            return []
        command = ["env", *_OPTIONS, *self._built.arguments]
        stack = min(stack_mb or _LARGEST_STACK_MB, _LARGEST_STACK_MB)
        output = run_command(
            command, text, limits=_LIMITS, may_print_more=True, in_empty_folder=True, stack_mb=stack
        )
        how, errors = output.termination.how, output.errors
        self._seconds_used += _LIMITS.seconds if how == "time" else output.termination.cpu_seconds
        self.clean_runs += how == "finished"
        # The program's own debugging lines come before the report, and may name its file too.
        starts = [errors.rfind(mark) for mark in ("ERROR: AddressSanitizer", "runtime error: ")]
        if how == "finished" or max(starts) < 0:
            return []
        report = errors[errors.rfind("\n", 0, max(starts)) + 1 :]
        name = os.path.basename(self._path)
        if not (found := crash_location(report, name)):
            return []
        effect = crash_summary(errors, name).rpartition(", at ")[0]
        if effect == "stack-overflow" and not stack_mb:
            return []
        if re.fullmatch(_INDEX_ASSERTION, effect):
            effect = "an index is past the size"
        return [line_hint(self._path, found[1], effect)]


def _build_sanitized(program: Program) -> CompiledProgram:
    assert program.language
    if program.language.name != "C++":
        return build(program.language, program.path, _FLAGS, program.standard)
    with TemporaryDirectory() as folder:
        addition = Path(folder, "rps_cp_checked_reading.cpp")
        addition.write_text(_CHECKED_READING + _CHECKED_BITS)
        flags = (*_FLAGS, *_CHECKED_CONTAINERS, str(addition))
        return build(program.language, program.path, flags, program.standard)
