//go:build citus

package schema_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"

	"github.com/sekali/sekali/db/paydb"
)

// Citus refuses a query's shape when it plans it, so arguments that match no row will do.
func TestCitusTakesEveryGeneratedQuery(t *testing.T) {
	s := newShop(t)
	for method := range reflect.TypeFor[*paydb.Queries]().Methods() {
		if method.Name == "WithTx" {
			continue
		}
		var params any
		if method.Type.NumIn() > 2 {
			value := reflect.New(method.Type.In(2)).Elem()
			params = withTenantAndEnums(value).Interface()
		}
		call := record(method, params)
		tx, err := s.Admin.Begin(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		_, err = tx.Exec(t.Context(), call.sql, call.args...)
		if code := refusal(err).Code; code == pgerrcode.FeatureNotSupported || strings.HasPrefix(code, "42") || strings.HasPrefix(code, "XX") {
			t.Errorf("%s: %v", method.Name, err)
		}
		_ = tx.Rollback(t.Context())
	}
}

func withTenantAndEnums(value reflect.Value) reflect.Value {
	switch value.Interface().(type) {
	case string:
		value.SetString("a")
	case paydb.Source:
		value.SetString("payment")
	case paydb.Status, paydb.Outcome:
		value.SetString("pending")
	case int32:
		value.SetInt(1)
	}
	if value.Kind() == reflect.Struct {
		for field, member := range value.Fields() {
			if field.Name == "TenantID" || field.Name == "Scope" || (field.IsExported() && field.Type != reflect.TypeFor[string]()) {
				withTenantAndEnums(member)
			}
		}
	}
	return value
}
