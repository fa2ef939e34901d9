#include "../../vector_common/op_host/host_common.h"

IMPL_OP_INFERSHAPE(ApplyRotaryPosEmb).InferShape(examples::OutputsLikeInputs);
