// Compiles only if the OpenAPI file types each event's data by its type, and each list by its resource.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];
const client = createClient<paths>();

export function describe(event: Schemas["Event"]): string {
  switch (event.type) {
    case "payment.succeeded":
      return `${event.data.amount} ${event.data.currency} into ${event.data.account_id}`;
    case "transfer.created":
      return `${event.data.from_account_id} to ${event.data.to_account_id}`;
    case "reversal.created":
      return event.data.transfers.map((transfer): string => transfer.id).join();
    case "payout.failed":
      return event.data.destination.channel;
    case "account.created":
      // @ts-expect-error An account has no amount.
      return event.data.amount;
    default:
      return event.data.id;
  }
}

export async function listBalances(): Promise<string[]> {
  const { data: page, error } = await client.GET("/v1/accounts", { params: { query: { limit: 200 } } });
  if (error !== undefined || typeof page === "string") { // a string is the CSV
    throw new Error(error?.code);
  }
  const accounts: Schemas["AccountPage"] = page;
  return accounts.data.map((account): string => account.balance);
}

export async function follow(cursor: string): Promise<string[]> {
  const { data: page } = await client.GET("/v1/feed", { params: { query: { cursor } } });
  return page?.data.map(describe) ?? [];
}

export async function giveUp(key: string): Promise<"cancelled" | "answered" | "unsettled" | undefined> {
  const { data } = await client.POST("/v1/idempotency-keys/cancel", { body: { key, endpoint: "POST /v1/payments" } });
  return data?.outcome;
}
