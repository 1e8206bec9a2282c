"""The request and response serializers of the resource endpoints. Their field names are public: rename none."""
