package gateway_test

import (
	"context"
	"log"
	"os"
	"os/signal"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/gateway"
)

// A gateway with an agent of its own.
func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cfg, err := config.Load(config.Options{})
	if err != nil {
		log.Fatal(err)
	}
	runner, err := gateway.New(ctx, cfg, gateway.Options{
		Agent: func(_ context.Context, r agentrunner.Request) (string, error) {
			return "You said: " + r.Text, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()
	if err := runner.Run(ctx); err != nil {
		log.Print(err)
	}
}
