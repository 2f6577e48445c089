// The examples in openapi.yaml cannot know a tenant's ids, so they have placeholders. This script
// remembers the ids in the answers that the page gets, and puts them into later requests.
// The server remembers keys and references from earlier visits, so the examples' own get a suffix.

// ids maps a placeholder's name, such as "bank" or "payment", to an id.
const ids = new Map();

const newSuffix = () => "-" + Math.random().toString(36).slice(2, 10);
// The keys that open the two accounts keep one suffix until the page is loaded again.
const accountSuffix = newSuffix();
// The other examples get a new suffix whenever one of those accounts changes, because their bodies change with it.
let exampleSuffix = newSuffix();

// kindOf returns "payment" for any URL under /v1/payments.
function kindOf(url) {
  return new URL(url).pathname.split("/")[2]?.replace(/s$/, "");
}

function prepareRequest(request) {
  return fillPlaceholders(addSuffixes(request));
}

// addSuffixes leaves alone any key or reference that the reader has typed.
function addSuffixes(request) {
  const key = request.headers?.["Idempotency-Key"];
  if (key === "open-bank" || key === "open-wallet") {
    request.headers["Idempotency-Key"] += accountSuffix;
  } else if (key === "example-1") {
    request.headers["Idempotency-Key"] += exampleSuffix;
  }
  request.url = request.url.replace(/[?&](key=example-1|reference=(sale|cart)-17)(?=&|$)/g, "$&" + exampleSuffix);
  if (typeof request.body === "string") {
    request.body = request.body.replace(/"(key"\s*:\s*"example-1|reference"\s*:\s*"(sale|cart)-17)(?=")/g, "$&" + exampleSuffix);
  }
  return request;
}

function fillPlaceholders(request) {
  const idOf = (name) => {
    if (!ids.has(name)) {
      // It must not be sent: the server would store its refusal under the example's key.
      const advice = `This page has not seen any ${name} yet. First run the example that makes or lists one, or type an id of your own.`;
      request.userFetch ??= () => Promise.reject(new Error(advice));
    }
    return ids.get(name) ?? name;
  };
  request.url = request.url.replace(encodeURIComponent("{{latest}}"), () => idOf(kindOf(request.url)));
  if (typeof request.body === "string") {
    request.body = request.body.replace(/\{\{([a-z-]+)\}\}/g, (_, name) => idOf(name));
  }
  return request;
}

// namesOf returns the placeholders that a resource can fill.
function namesOf(kind, resource) {
  const name = resource.name?.toLowerCase();
  return kind === "account" && (name === "bank" || name === "wallet") ? [kind, name] : [kind];
}

function rememberID(response) {
  const kind = kindOf(response.url), answer = response.body;
  const id = answer?.id ?? answer?.existing_id;
  for (const name of id ? namesOf(kind, answer) : []) {
    if (name !== kind && ids.get(name) !== id) {
      exampleSuffix = newSuffix();
    }
    ids.set(name, id);
  }
  // A list fills only the placeholders that are still empty, each with its newest resource.
  for (const resource of Array.isArray(answer?.data) ? answer.data : []) {
    namesOf(kind, resource).filter((name) => !ids.has(name)).forEach((name) => ids.set(name, resource.id));
  }
  return response;
}
