// Command hermesd runs an Android phone from chat.
package main

import (
	"os"

	"github.com/hermesgateway/hermes-gateway/gateway"
	"github.com/hermesgateway/hermes-gateway/gateway/hermesd"
)

func main() { os.Exit(hermesd.Main(gateway.Options{})) }
