// The page's tests once more, with the official polyfill as the host.
process.env.WEBMCP_HOST = "polyfill";

await Promise.all(["browser", "confirm", "forms", "rust-frontend"].map((name) => import(`./${name}.test.mjs`)));
