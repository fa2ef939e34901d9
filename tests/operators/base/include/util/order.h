// The library has a header of the same name, which must lose to this one.
#pragma once
