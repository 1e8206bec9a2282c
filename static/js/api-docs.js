// Starts Swagger UI on the API page.
const container = document.getElementById("api");

function addCsrfToken(request) {
  return { ...request, headers: { ...request.headers, "X-CSRFToken": container.dataset.csrf } };
}

SwaggerUIBundle({
  domNode: container,
  url: container.dataset.schema,
  validatorUrl: null,
  requestInterceptor: addCsrfToken,
});
