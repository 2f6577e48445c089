package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
)

// A ride and its fare commit together, or neither does.
func Example() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // after migrator.Payments.Up
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, "CREATE TABLE rides (name text PRIMARY KEY, paid boolean NOT NULL)"); err != nil {
		log.Fatal(err)
	}
	if _, err := ledger.CreateTenant(ctx, pool, "acme"); err != nil {
		log.Fatal(err)
	}
	go ledger.Background{Pool: pool}.Run(ctx) // expires holds and sweeps events, as Sekali's server would

	open := func(name string, allowNegative bool) paydb.Account {
		account, err := ledger.New(pool, "acme").CreateAccount(ctx, paydb.CreateAccountParams{Name: name, Currency: "USD", AllowNegative: allowNegative})
		if err != nil {
			log.Fatal(err)
		}
		return account
	}
	bank, rider, driver, fees := open("Bank", true), open("Rider", false), open("Driver", false), open("Fees", false)
	err = ledger.New(pool, "acme").Transfer(ctx, &paydb.Transfer{FromAccountID: bank.ID, ToAccountID: rider.ID, Amount: 20_00, Currency: "USD"})
	if err != nil {
		log.Fatal(err)
	}

	endRide := func(name string, fare int64) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			err := ledger.New(tx, "acme").Post(ctx, &paydb.Transaction{}, []*paydb.Transfer{
				{FromAccountID: rider.ID, ToAccountID: driver.ID, Amount: fare, Currency: "USD"},
				{FromAccountID: driver.ID, ToAccountID: fees.ID, Amount: fare / 10, Currency: "USD"},
			})
			if refusal, ok := errors.AsType[*ledger.Refusal](err); ok && errors.Is(err, ledger.ErrInsufficientFunds) {
				fmt.Println(name, "is unpaid: the rider has", refusal.Currency.Format(refusal.Amount)) // and tx goes on
			} else if err != nil {
				return err
			}
			_, err = tx.Exec(ctx, "INSERT INTO rides VALUES ($1, $2)", name, err == nil)
			return err
		})
	}
	fmt.Println(endRide("airport", 15_00))
	fmt.Println(endRide("airport", 3_00)) // the insert fails, and the rollback undoes the fare
	fmt.Println(endRide("home", 15_00))

	// Output:
	// <nil>
	// ERROR: duplicate key value violates unique constraint "rides_pkey" (SQLSTATE 23505)
	// home is unpaid: the rider has 5.00
	// <nil>
}
