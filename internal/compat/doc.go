// Package compat has only tests. They hold the commands to two promises: what a user stored opens
// whole in every later release, and what a later release stored is never misread or overwritten.
package compat
