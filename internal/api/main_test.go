package api_test

import (
	"os"
	"testing"

	"github.com/sekali/sekali/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
