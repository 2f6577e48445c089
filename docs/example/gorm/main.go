// Command gorm is an Echo service whose handlers write through GORM.
package main

import (
	"cmp"
	"context"
	"database/sql"
	"log"
	"net/http"
	"os"

	"github.com/labstack/echo/v4"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/idempotency/idemsql"
	"github.com/sekali/sekali/db/migrator"
)

// Payment is a premium that was paid for a policy, in rupiah.
type Payment struct {
	ID           uint   `json:"id"`
	PolicyNumber string `json:"policyNumber"`
	Amount       int64  `json:"amount"`
}

func main() {
	e, err := newService(context.Background(), os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(e.Start(cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8090")))
}

// newService returns the service, which runs until ctx ends.
func newService(ctx context.Context, databaseURL string) (*echo.Echo, error) {
	orm, err := gorm.Open(postgres.Open(databaseURL))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(migrator.Idempotency.Up(ctx, databaseURL), orm.AutoMigrate(&Payment{})); err != nil {
		return nil, err
	}
	db, err := orm.DB()
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(10)
	db.SetMaxIdleConns(10)

	engine, err := idemsql.New(db, idempotency.Config{})
	if err != nil {
		return nil, err
	}
	go engine.Sweep(ctx)
	// A real service takes the scope from its authentication.
	guard, err := idemecho.New(engine, idemecho.Config{Scope: func(echo.Context) string { return "demo" }})
	if err != nil {
		return nil, err
	}

	e := echo.New()
	e.POST("/api/payments", guard.Wrap(func(c echo.Context, tx *sql.Tx) error {
		return payPremium(c, inTransaction(c.Request().Context(), orm, tx))
	}))
	return e, nil
}

// inTransaction returns a session of orm that uses tx. A write through orm itself would commit apart from the key.
func inTransaction(ctx context.Context, orm *gorm.DB, tx *sql.Tx) *gorm.DB {
	session := orm.Session(&gorm.Session{Context: ctx, NewDB: true})
	session.Statement.ConnPool = tx
	return session
}

func payPremium(c echo.Context, orm *gorm.DB) error {
	var asked Payment
	if err := c.Bind(&asked); err != nil || asked.PolicyNumber == "" || asked.Amount < 1 {
		return echo.NewHTTPError(http.StatusBadRequest, "send a policyNumber, and an amount in whole rupiah")
	}
	payment := Payment{PolicyNumber: asked.PolicyNumber, Amount: asked.Amount}
	if err := orm.Create(&payment).Error; err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, payment)
}
