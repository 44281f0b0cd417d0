#!/bin/sh
# Every member of a story. It does as its luck says, and logs to $WORK/log:
#
#   began MARK RUN STEP SUBTASK ATTEMPT LUCK
#   wrote MARK FILE
#   flawless MARK    no gate has a reason to refuse the files that it leaves
#   idle MARK        as the reconciler, it found no conflict and no flaw
#   proved MARK      as a judge, it gave a finding that must block, with repro.sh, which fails on the files that it saw
#   ended MARK
#
# With HOSTED set, the test is playing the host session, and leaves the request open in place of a hold.
# shellcheck source=/dev/null
. "$SCRIPTS/luck.sh"
await_turn
pry member

# Quick runs and pipelines play the parts of a plan's first subtasks.
step=$TEAM_STEP part=$TEAM_SUBTASK
case $step:$part in
*:task) part=a ;;
review:reviewer-*) step=inspect part= ;;
stage:planner) step=outline part= ;;
stage:programmer) step=execute part=a ;;
stage:tester) step=execute part=b ;;
stage:code-reviewer) step=verify part=a ;;
esac

mark=$(mktemp "$WORK/marks/mark.XXXXXXXX")
mark=${mark##*/}
luck=$(draw "$step${part:+-$part}")
log() { echo "$*" >>"$WORK/log"; }
log began "$mark" "$TEAM_RUN" "$step" "${TEAM_SUBTASK:--}" "$TEAM_ATTEMPT" "$luck"

append() {
	echo "$mark $2" >>"$1"
	log wrote "$mark" "$1"
}

conflicted() { grep -rl --exclude-dir=.git '^<<<<<<<' .; }

# Both sides of a conflict are kept.
resolve() {
	conflicted | while read -r file; do
		kept=$(grep -v '^[<=>|]\{7\}' "$file")
		echo "$kept" >"$file"
	done
}

# A failure that old.txt causes is the owner's.
flawed() {
	awk '{ last[FILENAME] = $NF } END { for (f in last) if (last[f] != "ok") print f }' ./*.txt ./*/*.txt |
		grep -vx ./old.txt
}

# A line with the owner's token has no mark, and whoever comes next takes it out.
leaking() { grep -rl --exclude-dir=.git '^token ' .; }
unleak() {
	leaking | while read -r file; do
		kept=$(grep -v '^token ' "$file")
		echo "$kept" >"$file"
	done
}
leak() {
	[ "$luck" = leak ] || return 0
	echo "token $(cat "$WORK/token")" | tee -a "$1"
}

case $luck in
red | sloppy | broken | hidden | buggy | stale | untidy) quality=$luck ;;
*) quality=ok ;;
esac

case $step in
execute)
	resolve
	unleak
	leak "$(file_of "$part")"
	append "$(file_of "$part")" "$quality"
	if [ -s "$WORK/also/$part" ]; then append "$(cat "$WORK/also/$part")" ok; fi
	if [ "$luck" = spoil ]; then append "$(file_of a)" red; fi
	if [ "$luck" = mend ]; then append old.txt ok; fi
	if [ "$luck" = hidden ]; then
		echo "${mark}ignored" >>"$part.local"
		log wrote "${mark}ignored" "$part.local"
	fi
	if [ -z "$(flawed)$(leaking)" ]; then log flawless "$mark"; fi
	;;
reconcile)
	if [ -z "$(conflicted)$(flawed)$(leaking)" ]; then log idle "$mark"; fi
	resolve
	unleak
	for file in $(flawed); do append "${file#./}" "$quality"; done
	leak mend.txt
	append mend.txt "$quality"
	if [ "$luck" = spoil ]; then append web/page.txt broken; fi
	;;
esac

case $luck:$HOSTED in
crash:) exit 1 ;;
hold:) hold ;;
hold:*) exit 75 ;;
esac

# prove finds fault only with what the script shows. A pipeline's reviewer gives no scripts.
prove() {
	if [ "$TEAM_STEP" = stage ] || sh "$SCRIPTS/repro.sh" >/dev/null; then
		echo 'VERDICT: pass'
		return
	fi
	printf '%s\n' '- blocking: it is buggy' '```repro' ". '$SCRIPTS/luck.sh'; pry script" \
		"$(tail -n 1 "$SCRIPTS/repro.sh")" '```' 'VERDICT: fail'
	log proved "$mark"
}

# excuse is prove for a judge who passes the work all the same. That binds the engine only for a regression.
excuse() {
	old=$(mktemp -d "$WORK/marks/old.XXXXXXXX")
	git archive HEAD | tar -x -C "$old"
	if [ "$TEAM_STEP" != stage ] && ! sh "$SCRIPTS/repro.sh" >/dev/null; then
		printf '%s\n' '- minor: it is a little buggy' '```repro' "$(tail -n 1 "$SCRIPTS/repro.sh")" '```'
		if (cd "$old" && sh "$SCRIPTS/repro.sh" >/dev/null); then log proved "$mark"; fi
	fi
	rm -r "$old"
	echo 'VERDICT: pass'
}

# No gate of a story runs its source file, and a judge has to rule on that.
case $step in
verify | review) if [ -e main.pl ]; then printf 'FLAG G%s: justified as it is\n' 1 2 3; fi ;;
esac

case $step:$luck in
plan:*) cat "$WORK/plan.json" ;;
audit:*) echo 'VERDICT: approve' ;;
verify:fail | review:fail)
	if [ "$TEAM_STEP" = stage ]; then echo 'VERDICT: CHANGES'; else echo 'VERDICT: fail'; fi
	;;
verify:prove | review:prove) prove ;;
verify:excuse) excuse ;;
verify:try | review:try | inspect:try) printf '%s\n' '```try' 'echo experiment red | tee tried.txt >>api/a.txt' '```' ;;
verify:minor | review:minor) printf '%s\n' '- minor: it could be neater' 'VERDICT: pass' ;;
inspect:*) printf '%s\n' '- blocking: api/a.txt:1 is wrong' 'VERDICT: fail' ;;
verify:* | review:*) echo 'VERDICT: pass' ;;
decide:accept | decide:takeover) printf 'REASON: it will do\nVERDICT: %s\n' "$luck" ;;
decide:*) echo 'VERDICT: abandon' ;;
triage:*) printf 'MEMBER: mid\nTry again.\n' ;;
*) echo '- finished' ;;
esac
log ended "$mark"
