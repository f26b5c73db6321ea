import { definedFields, getIn } from "../../../../../domain/data.js";
import type { CatalogOutcome, CatalogResult } from "../types.js";

/** Says how a catalog's load went, and turns a failure into an empty catalog. An error's `status` is the HTTP one. */
export const runLiveProviderCatalog = async (params: {
  providerId: string;
  profileId?: string;
  run(): Promise<CatalogResult>;
}): Promise<CatalogResult> => {
  const about = definedFields({ provider: params.providerId, profileId: params.profileId });
  try {
    const result = await params.run();
    return result && { ...result, outcomes: [...(result.outcomes ?? []), { ...about, status: "ready" }] };
  } catch (error) {
    const status = getIn(error, ["status"]);
    const outcome: CatalogOutcome =
      status === 401 || status === 403
        ? { ...about, status: "auth-rejected", rejectionScope: "catalog" }
        : { ...about, status: "unavailable" };
    return { providers: {}, outcomes: [outcome] };
  }
};
