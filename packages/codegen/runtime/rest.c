// Whether teams are paying their way. On a shared machine a member may lose its core for milliseconds, and the caller
// then waits for it at the end of every loop. So an account is kept of the time that helpers saved and that the caller
// waited. When it is overdrawn, teams rest for many times the debt, and for longer after each failed return.
#include "rest.h"

enum {
  /// In cycles. What a team may lose to a stray interrupt.
  overdraft = 2000000,
  /// Old gains excuse only this much, so that a machine that has become busy is noticed soon.
  most_credit = 30000000,
  /// A rest lasts this many times the debt, and that holds the loss to a few per cent.
  rest_per_debt = 16,
  most_doublings = 4,
};

/// For the whole program, as its cores are. A lost update costs only time.
struct {
  int64_t balance;
  uint64_t rest_from, rest_cycles, doublings;
  bool has_started;
} hedron_rest_account;

#define GET(field) __atomic_load_n(&hedron_rest_account.field, __ATOMIC_RELAXED)
#define SET(field, value) __atomic_store_n(&hedron_rest_account.field, value, __ATOMIC_RELAXED)

/// The difference is unsigned, so a counter that jumps back ends the rest.
bool hedron_rest_lasts(uint64_t time) { return time - GET(rest_from) < GET(rest_cycles); }

/// `own` are the caller's cycles in its share, and `helped` those of the others in theirs. A helper that was held up in
/// the middle did no more in that time than the caller could have.
void hedron_rest_book(uint64_t start, uint64_t end, uint64_t own, uint64_t helped, uint64_t size) {
  // A new thread often starts on its creator's core, and takes milliseconds to move even if the machine is idle.
  bool is_first = !GET(has_started);
  if (is_first) SET(has_started, true);
  if (is_first || end < start) return;
  uint64_t saved = helped < own * (size - 1) ? helped : own * (size - 1);
  int64_t balance = GET(balance) + (int64_t)saved - (int64_t)(end - start - own);
  if (balance >= most_credit) {
    balance = most_credit;
    SET(doublings, 0);
  } else if (balance < -overdraft) {
    uint64_t doublings = GET(doublings), debt = -balance < most_credit ? -balance : most_credit;
    SET(rest_from, end);
    SET(rest_cycles, debt * rest_per_debt << doublings);
    SET(doublings, doublings + (doublings < most_doublings));
    balance = 0;
  }
  SET(balance, balance);
}
