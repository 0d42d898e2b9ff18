"""Finds a use, in one file of a unity batch, of a name that is private to another.

Compiled alone, the file could not see that name. In the batch it may win as the better overload, or hide a
name of an outer namespace, and the program then does something else than its source says.
"""
import re
import subprocess
from pathlib import Path

CLANG_QUERY = "clang-query-19"
COMMANDS = [
    "set output diag",
    'let inSource isExpansionInFileMatching("[.]cpp$")',
    "let atTop anyOf(hasDeclContext(namespaceDecl()), hasDeclContext(enumDecl(unless(isScoped()))))",
    'let private namedDecl(inSource, atTop, unless(hasExternalFormalLinkage())).bind("declaration")',
    'let imported namedDecl(inSource, hasDeclContext(namespaceDecl())).bind("declaration")',
    "let privateType loc(qualType(unless(substTemplateTypeParmType()), hasDeclaration(private)))",
    "match declRefExpr(inSource, anyOf(to(private), throughUsingDecl(imported)))",
    "match typeLoc(inSource, privateType)",
    "match typeLoc(inSource, loc(usingType(throughUsingDecl(imported))))",
    # Headers are taken as written, since their templates rightly reach the private names of their users.
    "set traversal IgnoreUnlessSpelledInSource",
    "let inHeader allOf(unless(inSource), unless(isExpansionInSystemHeader()))",
    "match declRefExpr(inHeader, to(private))",
    "match elaboratedTypeLoc(inHeader, hasNamedTypeLoc(privateType))",
]
PLACE = re.compile(r'^(.+?):(\d+):\d+: note: "(root|declaration)" binds here$', re.MULTILINE)


def crossed_names(batch: Path, database: Path) -> list[str]:
    """Returns an error for each such use. `database` is the folder of compile_commands.json."""
    options = ["-p", str(database), "--extra-arg=-w", *(f"-c={command}" for command in COMMANDS)]
    output = subprocess.check_output([CLANG_QUERY, *options, str(batch)], text=True)
    errors = set()
    for match in output.split("\nMatch #"):
        places = {role: (file, line) for file, line, role in PLACE.findall(match)}
        if len(places) == 2 and places["root"][0] != places["declaration"][0]:
            use, declaration = (":".join(places[role]) for role in ("root", "declaration"))
            errors.add(f"{use}: error: in its batch this means the name at {declaration}; "
                       "rename that, or repeat its using-declaration here")
    return sorted(errors)
