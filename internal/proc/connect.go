package proc

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"
)

// connectFlag, as the first argument of this binary, has it connect to the addresses that follow.
const connectFlag = "--agent-team-connect"

// Connected is what TryConnecting says of an address that could be reached.
const Connected = "connected"

// TryConnecting has a process under the guard connect to each address, which is written as "tcp HOST:PORT" or
// "unix PATH" is. It returns Connected or the error for each, and needs no program but this one.
func TryConnecting(ctx context.Context, guard Guard, addresses ...string) ([]string, error) {
	self, err := ownBinary()
	if err != nil {
		return nil, err
	}
	var output strings.Builder
	command := Command{Argv: append([]string{self, connectFlag}, addresses...), Dir: "/", Stdout: &output, Guard: guard}
	exit, err := command.Run(ctx)
	if err != nil {
		return nil, err
	}
	results := strings.Split(strings.TrimSpace(output.String()), "\n")
	if exit.Code != 0 || len(results) != len(addresses) {
		return nil, fmt.Errorf("exit status %d", exit.Code)
	}
	return results, nil
}

func connectTo(addresses []string) {
	for _, text := range addresses {
		network, address, _ := strings.Cut(text, " ")
		_, err := net.DialTimeout(network, address, time.Minute)
		if err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(Connected)
		}
	}
}
