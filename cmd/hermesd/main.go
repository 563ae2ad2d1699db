// Command hermesd runs an Android phone from chat.
package main

import (
	"os"
	_ "time/tzdata" // Android and bare containers have no zone files

	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
	"github.com/hermesgateway/hermes-gateway/internal/cli"
	"github.com/hermesgateway/hermes-gateway/internal/phone/termux"
)

func main() {
	termux.FixRuntime()
	tools.ServeScript()
	os.Exit(cli.Main())
}
