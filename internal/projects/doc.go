// Package projects has only tests. They hold a first "team run", with no project configuration, to its promise on a
// small project of each kind, set up with the real toolchain: a correct change lands, and a broken one does not.
package projects
