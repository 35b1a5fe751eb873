// A valgrind tool that only counts instructions, which makes it about four times as quick as
// callgrind. The count is the program's CLOCK_MONOTONIC, at INSTRUCTIONS_PER_NANOSECOND. So the
// program can read it, and code that watches the clock behaves as on a real processor.

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

enum { kNanosecondsPerSecond = 1000000000 };

// Valgrind runs one thread at a time, so this needs no lock.
static ULong executed;

static void addToCount(IRSB* block, ULong instructions) {
  if (instructions == 0) return;
  IRExpr* const address = mkIRExpr_HWord((HWord)&executed);
  const IRTemp before = newIRTemp(block->tyenv, Ity_I64);
  const IRTemp after = newIRTemp(block->tyenv, Ity_I64);
  IRExpr* const sum =
      IRExpr_Binop(Iop_Add64, IRExpr_RdTmp(before), IRExpr_Const(IRConst_U64(instructions)));
  addStmtToIRSB(block, IRStmt_WrTmp(before, IRExpr_Load(Iend_LE, Ity_I64, address)));
  addStmtToIRSB(block, IRStmt_WrTmp(after, sum));
  addStmtToIRSB(block, IRStmt_Store(Iend_LE, address, IRExpr_RdTmp(after)));
}

// One addition before each way out of the block.
static IRSB* instrument(VgCallbackClosure* closure, IRSB* original, const VexGuestLayout* layout,
                        const VexGuestExtents* extents, const VexArchInfo* host, IRType guestWord,
                        IRType hostWord) {
  IRSB* const block = deepCopyIRSBExceptStmts(original);
  ULong uncounted = 0;
  for (Int i = 0; i < original->stmts_used; i++) {
    IRStmt* const statement = original->stmts[i];
    if (statement->tag == Ist_IMark) uncounted++;
    if (statement->tag == Ist_Exit) {
      addToCount(block, uncounted);
      uncounted = 0;
    }
    addStmtToIRSB(block, statement);
  }
  addToCount(block, uncounted);
  return block;
}

static void beforeSystemCall(ThreadId thread, UInt number, UWord* arguments, UInt count) {}

static void afterSystemCall(ThreadId thread, UInt number, UWord* arguments, UInt count,
                            SysRes result) {
  if (number != __NR_clock_gettime || arguments[0] != VKI_CLOCK_MONOTONIC || sr_isError(result))
    return;
  struct vki_timespec* const time = (struct vki_timespec*)arguments[1];
  const ULong nanoseconds = executed / INSTRUCTIONS_PER_NANOSECOND;
  time->tv_sec = nanoseconds / kNanosecondsPerSecond;
  time->tv_nsec = nanoseconds % kNanosecondsPerSecond;
}

static void afterOptions(void) {}

static void atExit(Int status) {}

static void beforeOptions(void) {
  VG_(details_name)("counter");
  VG_(details_description)("counts instructions");
  VG_(details_copyright_author)("Part of Tusk's benchmarks.");
  VG_(details_bug_reports_to)("Tusk");
  VG_(basic_tool_funcs)(afterOptions, instrument, atExit);
  VG_(needs_syscall_wrapper)(beforeSystemCall, afterSystemCall);
}

VG_DETERMINE_INTERFACE_VERSION(beforeOptions)
