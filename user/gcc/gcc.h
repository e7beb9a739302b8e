/* SPDX-License-Identifier: GPL-2.0 */
/* GCC's own headers, in the order that they need. They are why this is built as C++. */
#ifndef WSET_GCC_GCC_H
#define WSET_GCC_GCC_H

/* There is one target, so sizes and offsets are plain numbers. */
#define IN_TARGET_CODE 1

/* The C++ library must come before GCC's headers, which see to that. */
#define INCLUDE_ALGORITHM
#define INCLUDE_MAP
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

#include "gcc-plugin.h"

#include "backend.h"

#include "rtl.h"
#include "tree.h"

#include "gimple.h"
#include "memmodel.h"
#include "stringpool.h"

#include "ssa.h"

#include "attribs.h"
#include "cfganal.h"
#include "cgraph.h"
#include "context.h"
#include "df.h"
#include "diagnostic-core.h"
#include "emit-rtl.h"
#include "explow.h"
#include "fold-const.h"
#include "gimple-iterator.h"
#include "insn-config.h"
#include "md5.h"
#include "output.h"
#include "rtl-iter.h"
#include "tm_p.h"
#include "tree-into-ssa.h"
#include "tree-pass.h"

#include "recog.h"

typedef std::string string_t;

/* The stacks of FOR_EACH_SUBRTX and of its _VAR and _PTR forms. */
typedef subrtx_iterator::array_type subrtx_stack_t;
typedef subrtx_var_iterator::array_type subrtx_var_stack_t;
typedef subrtx_ptr_iterator::array_type subrtx_ptr_stack_t;

#endif /* WSET_GCC_GCC_H */
