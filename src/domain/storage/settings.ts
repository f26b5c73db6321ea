import * as Schema from "effect/Schema";
import { asSecretRef } from "../config/secret-ref.js";
import { section, wholeNumber } from "../decode.js";

const Url = Schema.Unknown.pipe(
  Schema.filter((url) => typeof url === "string" || asSecretRef(url) !== undefined || "must be a URL or a SecretRef"),
);

/** Unknown keys are refused: with a misspelt `url`, this host would quietly keep its data apart from the others'. */
export const storageSettings = section({
  url: Url,
  poolSize: wholeNumber(1, 100),
  presenceTimeoutMs: wholeNumber(500, 600_000),
}).annotations({ parseOptions: { onExcessProperty: "error" } });

/** `storage`, with its URL resolved. */
export type ServerSettings = Omit<typeof storageSettings.Type, "url"> & { readonly url: string };
