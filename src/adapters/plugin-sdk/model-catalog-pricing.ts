export { normalizeModelPricingCatalog, normalizeOpenRouterModelPricing } from "./lib/providers/models/pricing.js";
