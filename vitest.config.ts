import { configDefaults, defineConfig } from "vitest/config";

const project = (name: string, include: string, timeout: number, exclude: string[] = []) => ({
  test: {
    name,
    include: [include],
    exclude: [...configDefaults.exclude, ...exclude],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: timeout,
    hookTimeout: timeout,
  },
});

// `npm test` runs the first project. The others need programs and files that `.ci/run` provides.
export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      project("main", "test/**/*.test.ts", 60_000, ["test/ci/**", "test/installed/**"]),
      project("ci", "test/ci/*.test.ts", 120_000),
      project("installed", "test/installed/*.test.ts", 120_000),
    ],
  },
});
