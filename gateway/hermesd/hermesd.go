// Package hermesd is the whole program, for outside programs that bring an agent, a platform or a phone of their own.
package hermesd

import (
	_ "time/tzdata" // Android and bare containers have no zone files.

	"github.com/hermesgateway/hermes-gateway/gateway"
	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
	"github.com/hermesgateway/hermes-gateway/internal/cli"
	"github.com/hermesgateway/hermes-gateway/internal/phone/termux"
)

// Main runs the command in os.Args and returns its exit code. Call it first in
// main, since the program also starts copies of itself to run scripts.
//
// Every gateway that a command builds gets opts. Their Log takes the place of
// the standard error, beside the home's log file. Attach must not be set, since
// each command chooses it.
func Main(opts gateway.Options) int {
	termux.FixRuntime()
	tools.ServeScript()
	return cli.Main(opts)
}
