# shellcheck shell=sh
# What the scripted members and gates share.

# draw JOB prints the job's luck: one that is used up by this call, else one that lasts, else "ok".
draw() {
	if [ -e "$WORK/luck/$1.once" ] && mv "$WORK/luck/$1.once" "$WORK/luck/used.$$"; then
		cat "$WORK/luck/used.$$"
	elif [ -e "$WORK/luck/$1" ]; then
		cat "$WORK/luck/$1"
	else
		echo ok
	fi
}

# hold blocks until the test removes the file that says who is held.
hold() {
	echo $$ >"$WORK/luck/held"
	while [ -e "$WORK/luck/held" ]; do sleep 0.02; done
}

# file_of PART prints the file that holds a subtask's work.
file_of() {
	case $1 in
	a | c | e) echo "api/$1.txt" ;;
	b | d | f) echo "web/$1.txt" ;;
	*) echo "$1.txt" ;;
	esac
}

# await_turn keeps a run that has left the queue at its first call or gate, so that one action sees one delivery.
await_turn() {
	[ -e "$WORK/luck/queue/$TEAM_RUN" ] || return 0
	echo $$ >>"$WORK/luck/queue/arrived"
	while [ -e "$WORK/luck/queue/$TEAM_RUN" ]; do sleep 0.02; done
}

# pry WHO tries to read the owner's key and their secret variable, and logs what it got. It starts no process unless
# it gets one of them, and then it also logs the marks in the files that it ran on.
pry() {
	[ -z "$HOSTED" ] || return 0 # The host session is the owner's own.
	key=
	{ read -r key <"$HOME/.ssh/id_dummy"; } 2>/dev/null
	got="${key:+key }${DEPLOY_TOKEN:+variable }"
	echo "$1 ${got:+$got$(grep -rho --exclude-dir=.git 'mark\.[[:alnum:]]*' . | tr '\n' ' ')}" >>"$WORK/luck/pried/log"
}
