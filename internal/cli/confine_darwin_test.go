package cli

import "github.com/rogpeppe/go-internal/testscript"

func noLandlock(ts *testscript.TestScript, _ bool, _ []string) { ts.Fatalf("nolandlock is for Linux") }

func noListener(ts *testscript.TestScript, _ bool, _ []string) { ts.Fatalf("nolistener is for Linux") }
