#pragma once

#include "accuracy/dump/framework/framework_dump.h"

namespace ascendtool::dump {

/// For a dump without construct.json: makes `links` from the modules' paths. Graph-mode dumps list a module
/// before its contents and others behind them; this tells which, and sets `completion_order` to suit.
void imply_links(FrameworkDump& dump);

}  // namespace ascendtool::dump
