import fc from "fast-check";
import nock from "nock";

// Loaded before any client is built: one built earlier would bypass nock.
nock.disableNetConnect();
nock.enableNetConnect(/^127\.0\.0\.1(:\d+)?$/);

fc.configureGlobal({ seed: 20270101 });
