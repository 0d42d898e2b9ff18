#pragma once

#include "base/formats/json_cursor.h"
