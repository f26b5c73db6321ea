import { asRecord } from "../../coerce/records.js";
import { readStringValue } from "../../coerce/strings.js";
import { collectErrorGraphCandidates, extractErrorCode } from "../../errors/inspect.js";

interface CertificateFault {
  kind: "hostname_mismatch" | "certificate_invalid";
  code?: string;
  message: string;
}

/** OpenSSL's codes, and the words of runtimes that give none. */
const FAULTS: ReadonlyArray<readonly [CertificateFault["kind"], code: RegExp, words: RegExp]> = [
  [
    "hostname_mismatch",
    /^(?:ERR_TLS_CERT_ALTNAME_INVALID|HOSTNAME_MISMATCH)$/,
    /does not match certificate's altnames/i,
  ],
  [
    "certificate_invalid",
    /^(?:CERT_|CRL_|UNABLE_TO_(?:GET|VERIFY|DE)|ERROR_IN_C)|SELF_SIGNED_CERT|^INVALID_(?:CA|PURPOSE)$|^PATH_LENGTH_EXCEEDED$/,
    /self[- ]signed certificate|certificate (?:has expired|is not yet valid)|unable to (?:verify|get) .*certificate/i,
  ],
];

/** Finds, in an error or its causes, a refused certificate: a failure that no retry mends. */
export const inspectTlsCertificateError = (error: unknown): CertificateFault | null => {
  const causes = collectErrorGraphCandidates(error, ({ cause, errors }) => [cause, errors].flat());
  for (const cause of causes) {
    const code = extractErrorCode(cause) ?? "";
    const message = readStringValue(cause) ?? readStringValue(asRecord(cause).message) ?? code;
    for (const [kind, codes, words] of FAULTS) {
      if (codes.test(code)) return { kind, code, message };
      if (words.test(message)) return { kind, message };
    }
  }
  return null;
};
