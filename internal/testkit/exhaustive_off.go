//go:build !exhaustive

package testkit

// IsExhaustive says that the slow sweeps run too.
const IsExhaustive = false
