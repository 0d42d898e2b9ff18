#pragma once

#include "accuracy/dump/framework/framework_dump.h"

namespace ascendtool::dump {

/// Derives `links` from the module paths, for a dump without construct.json. Graph-mode dumps list a module
/// before its contents, and other dumps list it after them. This function detects the order and sets
/// `completion_order` accordingly.
void imply_links(FrameworkDump& dump);

}  // namespace ascendtool::dump
