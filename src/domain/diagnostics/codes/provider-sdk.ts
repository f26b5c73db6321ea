export const providerSdkCodes = {
  provider_request_invalid: [
    "A provider plugin was asked for a request with no address, or with certificate checks turned off.",
    "Set the provider's `baseUrl`. In place of `request.tls.insecureSkipVerify`, give the authority in `request.tls.ca`.",
  ],
} as const;
