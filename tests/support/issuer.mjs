// An OAuth authorization server that grants whatever it is asked for.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** `sign(claims)` makes its tokens. `grants` collects the resource and the scope of each. */
export async function startIssuer(sign) {
  const grants = [];
  const scopeOfCode = new Map();

  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, url);
    const body = await text(request);
    const json = (value, status = 200) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));

    switch (pathname) {
      case "/.well-known/oauth-authorization-server":
        return json({
          issuer: url,
          registration_endpoint: `${url}/register`,
          authorization_endpoint: `${url}/authorize`,
          token_endpoint: `${url}/token`,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
        });
      case "/register":
        return json({ ...JSON.parse(body), client_id: randomUUID() }, 201);
      case "/authorize": {
        const code = randomUUID();
        scopeOfCode.set(code, query.get("scope"));
        const answer = new URLSearchParams({ code, state: query.get("state") });
        return response.writeHead(302, { Location: `${query.get("redirect_uri")}?${answer}` }).end();
      }
      case "/token": {
        const form = new URLSearchParams(body);
        const [resource, scope] = [form.get("resource"), form.get("scope") ?? scopeOfCode.get(form.get("code"))];
        grants.push({ resource, scope });
        return json({ token_type: "Bearer", access_token: sign({ iss: url, aud: resource, sub: "client", scope }) });
      }
      default:
        return json({}, 404);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, grants, close: () => once(server.close(), "close") };
}
