"""Runs the check of .ci/crossed_names.py on small batches. CI runs this file with the linters."""
import json
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / ".ci"))
from crossed_names import crossed_names  # noqa: E402

HEADER = """#pragma once
struct Names {};
struct Row { int cells; };
constexpr int kLimit = 1;
int describe(Names names);
namespace other { struct Row {}; constexpr int kLimit = 3; }
template <class Item> int size_of(Item item) { return measure(item); }
"""


def errors_of(first, second):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "shared.h").write_text(HEADER)
        (folder / "later.h").write_text("struct Table { Row row; };")
        for file, text in (("first.cpp", first), ("second.cpp", second)):
            (folder / file).write_text(f'#include "shared.h"\nnamespace inner {{ {text} }}\n')
        batch = folder / "batch.cxx"
        batch.write_text('#include "first.cpp"\n#include "second.cpp"\n')
        entry = {"directory": name, "file": str(batch), "command": f"c++ -std=c++20 -c {batch}"}
        (folder / "compile_commands.json").write_text(json.dumps([entry]))
        return [error.replace(f"{name}/", "") for error in crossed_names(batch, folder)]


class CrossedNames(unittest.TestCase):
    def assert_found(self, first, second):
        [error] = errors_of(first, second)
        self.assertRegex(error, r"^second\.cpp:2: error: .* first\.cpp:2;")

    def test_a_better_overload(self):
        self.assert_found("namespace { int describe(long); }", "int f() { return describe({}); }")

    def test_a_hidden_constant(self):
        self.assert_found("constexpr int kLimit = 2;", "int f() { return kLimit; }")

    def test_a_hidden_type(self):
        self.assert_found("namespace { struct Row { char cells; }; }", "int f() { return sizeof(Row); }")

    def test_a_hidden_type_alias(self):
        self.assert_found("namespace { using Row = char; }", "int f() { return sizeof(Row); }")

    def test_an_enumerator(self):
        self.assert_found("namespace { enum { kLimit = 2 }; }", "int f() { return kLimit; }")

    def test_a_using_declaration(self):
        self.assert_found("using other::kLimit;", "int f() { return kLimit; }")
        self.assert_found("using other::Row;", "int f() { return sizeof(Row); }")

    def test_a_type_that_a_later_header_uses(self):
        [error] = errors_of("namespace { struct Row { char cells; }; }", '\n#include "later.h"\n')
        self.assertRegex(error, r"^later\.h:1: error: .* first\.cpp:2;")

    def test_a_using_declaration_that_both_files_have(self):
        text = "using other::kLimit; using other::Row; int {}() {{ return kLimit + sizeof(Row); }}"
        self.assertEqual(errors_of(text.format("f"), text.format("g")), [])

    def test_names_that_stay_in_their_files_or_are_shared(self):
        first = """namespace { struct Box {}; int measure(Box) { return 1; } }
                   int shared() { return size_of(Box()); }"""
        second = """int shared();
                    namespace { int measure(int) { return 2; } }
                    int f() { return measure(3) + shared(); }"""
        self.assertEqual(errors_of(first, second), [])


if __name__ == "__main__":
    unittest.main()
