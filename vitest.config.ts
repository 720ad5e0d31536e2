import { configDefaults, defineConfig } from "vitest/config";

const shared = { setupFiles: ["test/support/setup.ts"], testTimeout: 30_000, hookTimeout: 30_000 };

// `npm test` runs the first project. The second needs programs and files that `.ci/run` provides.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: [...configDefaults.exclude, "test/ci/**"],
        },
      },
      { test: { ...shared, name: "ci", include: ["test/ci/**/*.test.ts"], testTimeout: 120_000 } },
    ],
  },
});
