#include "components.h"

_Atomic(const struct components *) installed_components;
