package service

import (
	"fmt"
	"time"
)

// Settings are the options of serve and dev. The tags make each a flag and an
// environment variable.
type Settings struct {
	Addr               string        `default:"127.0.0.1:8080" env:"SEKALI_ADDR"                help:"Where the API listens."`
	PoolSize           int32         `default:"16"             env:"SEKALI_POOL_SIZE"           help:"The most database connections."`
	Wait               time.Duration `default:"5s"             env:"SEKALI_WAIT"                help:"How long a duplicate waits for the first attempt; 0 answers 409 at once."`
	Retention          time.Duration `default:"24h"            env:"SEKALI_RETENTION"           help:"How long an answer is replayed."`
	RetentionTransfers time.Duration `default:"48h"            env:"SEKALI_RETENTION_TRANSFERS" help:"The same, for transfers."`
}

func (s Settings) validate() error {
	if s.PoolSize < 1 {
		return fmt.Errorf("SEKALI_POOL_SIZE is %d; it must be at least 1", s.PoolSize)
	}
	if s.Wait < 0 {
		return fmt.Errorf("SEKALI_WAIT is %v; it cannot be negative", s.Wait)
	}
	for name, d := range map[string]time.Duration{
		"SEKALI_RETENTION": s.Retention, "SEKALI_RETENTION_TRANSFERS": s.RetentionTransfers,
	} {
		if d < 10*time.Millisecond {
			return fmt.Errorf("%s is %v; it must be at least 10ms", name, d)
		}
	}
	return nil
}
