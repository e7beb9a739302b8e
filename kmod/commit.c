// SPDX-License-Identifier: GPL-2.0
/*
 * Moves a space's fresh pages into its levels, with their hints if it has any.
 *
 * This follows the TLB flush. Before it, an access could store a hint and set
 * no accessed bit, and a hint left behind then might never be taken.
 */

#include "commit.h"
#include "peek.h"

/* Takes the hints of @pages into the levels; leaves the pages that had any. */
static void take_lines(struct wset_commit *commit, struct wset_space *space,
		       struct mm_struct *mm, struct wset_node *node,
		       struct wset_plane *pages)
{
	unsigned int w, slot;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		unsigned int first = w * WSET_WORD_PAGES;
		unsigned long addr = (node->index << PMD_SHIFT) +
				     first * PAGE_SIZE;

		if (!pages->words[w])
			continue;
		if (wset_hints_take(&commit->hints, mm, addr, &pages->words[w],
				    commit->lines))
			wset_space_flag(space, WSET_SAMPLE_INCOMPLETE);
		if (!pages->words[w] || !wset_space_get_block(space, node, w))
			continue;
		wset_for_each_bit(slot, rest, pages->words[w])
			wset_levels_add_lines(&space->levels, node,
					      first + slot,
					      commit->lines[slot]);
	}
}

static void apply_hints(struct wset_commit *commit, struct wset_space *space,
			struct mm_struct *mm, struct wset_node *node,
			struct wset_found *found,
			const struct wset_plane *unsure)
{
	struct wset_plane hinted = found->young;

	wset_plane_or(&hinted, unsure);
	if (found->huge)
		wset_plane_fill(&hinted);
	take_lines(commit, space, mm, node, &hinted);
	/* A hint shows an access whose bit somebody else has taken. */
	wset_plane_or(&found->young, &hinted);

	if (commit->hinted_only || commit->hints.complete) {
		found->young = hinted;
		found->huge = false;
	} else if (found->huge && wset_plane_any(&hinted)) {
		found->huge = false;
		/* Touched since the flush, and those hints are in this take. */
		if (wset_peek_huge(mm, node->index << PMD_SHIFT))
			node->echo_commit = commit->number + 1;
	} else if (node->echo_commit == commit->number) {
		found->huge = false;
	}
}

static void commit_node(struct wset_commit *commit, struct wset_space *space,
			struct mm_struct *locked_mm, struct wset_node *node,
			struct wset_found *found,
			const struct wset_plane *unsure)
{
	bool complete = commit->hinted_only || commit->hints.complete;

	if (wset_hints_own_until(&commit->hints, node->index << PMD_SHIFT))
		return;
	if (locked_mm)
		apply_hints(commit, space, locked_mm, node, found, unsure);
	else if (complete)
		return;

	if (!complete && wset_plane_any(unsure))
		wset_levels_add_unsure(&space->levels, node, unsure);
	if (found->huge)
		wset_levels_add_huge(&space->levels, node);
	else if (wset_plane_any(&found->young))
		wset_levels_add_pages(&space->levels, node, &found->young);
}

void wset_commit_run(struct wset_commit *commit, struct wset_space *space,
		     struct wset_hold *hold)
{
	struct wset_node *next = wset_space_take_list(space);
	bool hints = commit->hints.producer, locked = false;

	commit->number++;
	while (next) {
		struct wset_node *node = next;
		struct wset_count before = space->levels.total;
		struct wset_plane unsure;
		struct wset_found found;

		if (hints && !locked) {
			locked = !wset_hold_lock(hold);
			hints = locked;
			if (!locked)
				wset_space_flag(space, WSET_SAMPLE_INCOMPLETE);
		}
		next = wset_space_take_fresh(space, node, &found, &unsure);
		commit_node(commit, space, locked ? hold->mm : NULL, node,
			    &found, &unsure);
		if (space->in_group &&
		    memcmp(&before, &space->levels.total, sizeof(before)))
			wset_space_unsettle(space, node->index);
		if (!locked) {
			wset_pace_breathe(&hold->pace);
		} else if (!next || wset_hold_should_yield(hold)) {
			wset_hold_unlock(hold);
			locked = false;
		}
	}
}
