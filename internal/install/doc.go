// Package install holds the tests of install.sh, which run it in a throwaway home.
package install
