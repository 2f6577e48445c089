package database

import (
	"github.com/jackc/pgx/v5/pgtype"
	pgxuuid "github.com/vgarvardt/pgx-google-uuid/v5"
)

// registerUUIDs keeps each UUID from going by way of its text.
func registerUUIDs(types *pgtype.Map) {
	pgxuuid.Register(types)
	types.RegisterType(&pgtype.Type{Name: "uuid", OID: pgtype.UUIDOID, Codec: uuidCodec{}})
}

// uuidCodec plans the scan itself, since pgx would otherwise choose the type's sql.Scanner before pgxuuid's plan.
type uuidCodec struct{ pgxuuid.UUIDCodec }

func (c uuidCodec) PlanScan(types *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	plan, wrapped, ok := pgxuuid.TryWrapUUIDScanPlan(target)
	if !ok {
		return c.UUIDCodec.PlanScan(types, oid, format, target)
	}
	plan.SetNext(c.UUIDCodec.PlanScan(types, oid, format, wrapped))
	return plan
}
