package backend

// A worker's commands must find the programs that the caller's own would find. An agent's shell breaks that when it
// reads startup files: /etc/profile can replace PATH, and the user's own can activate another checkout's virtualenv.
// Each backend keeps its agent from reading them, or undoes what they set.

// NoZshFiles is the variable that keeps zsh from reading the user's .zshenv, which even "zsh -c" does.
const NoZshFiles = "ZDOTDIR=/dev/null"
