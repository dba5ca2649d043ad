package dev.gracefuldrain.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** A report's records as JSON: times in ISO 8601, enums as users type them, and null for what is absent. */
final class ReportJson {
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
            .registerModule(new SimpleModule()
                    .addSerializer(Instant.class, ToStringSerializer.instance)
                    .addSerializer(Optional.class, new JsonSerializer<Object>() {
                        @Override
                        public void serialize(Object value, JsonGenerator json, SerializerProvider provider)
                                throws IOException {
                            provider.defaultSerializeValue(((Optional<?>) value).orElse(null), json);
                        }
                    }));

    private ReportJson() {}

    static ObjectNode of(Object report) {
        return MAPPER.valueToTree(report);
    }
}
