# The full image has the compiler that better-sqlite3 may need.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json manifest.yml ./
COPY patterns patterns
COPY recipes recipes
RUN install -d -o node -g node /data && ln -s /app/dist/recipebot.js /usr/local/bin/recipebot
USER node
ENV NODE_ENV=production HOST=0.0.0.0 RECIPEBOT_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
CMD ["recipebot", "serve"]
