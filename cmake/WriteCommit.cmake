# cmake -DSOURCE_DIR=... -DOUTPUT=... -P WriteCommit.cmake
#
# Writes the source file that tells `--version` the commit. It is run by every build, and leaves the file alone
# if nothing has changed.

# `git archive` puts the commit into this file.
file(STRINGS ${SOURCE_DIR}/cmake/archived_commit.txt commit REGEX "^[0-9a-f]+$")
string(SUBSTRING "${commit}" 0 12 commit)
# Without the test, sources that were unpacked inside another checkout would name that one's commit.
if(NOT commit AND EXISTS ${SOURCE_DIR}/.git)
  execute_process(COMMAND git describe --always --abbrev=12 --dirty --exclude=* WORKING_DIRECTORY ${SOURCE_DIR}
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()

file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
namespace ascendtool::cli {
extern const char* const kCommit = "@commit@";
}
]] @ONLY)
