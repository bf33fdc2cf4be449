"""STEP text for boxes and balls."""

from itertools import product

UNITS = {
    "mm": "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))",
    "m": "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT($,.METRE.))",
    "in": "(CONVERSION_BASED_UNIT('INCH',#3) LENGTH_UNIT() NAMED_UNIT(#4))",
}
SIDES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def step(boxes=(), balls=(), unit="mm", more=lambda add, solids: None):
    """A box is its lowest and highest corner, and a ball its centre and radius. `more` adds entities."""
    entities = [UNITS["m"], UNITS["mm"], "LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#2)"]
    entities.append("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")

    def add(text):
        entities.append(text)
        return f"#{len(entities)}"

    def point(place):
        return add(f"CARTESIAN_POINT('',{tuple(map(float, place))})")

    solids = []
    for corners in boxes:
        points = [point(place) for place in product(*zip(*corners, strict=True))]
        loops = [add(f"POLY_LOOP('',({','.join(points[n] for n in side)}))") for side in SIDES]
        bounds = [add(f"FACE_OUTER_BOUND('',{loop},.T.)") for loop in loops]
        faces = []
        for number, (bound, side) in enumerate(zip(bounds, SIDES, strict=True)):
            normal = tuple((number % 2 * 2 - 1.0) * (axis == number // 2) for axis in range(3))
            direction = add(f"DIRECTION('',{normal})")
            plane = add("PLANE('',{})".format(add(f"AXIS2_PLACEMENT_3D('',{points[side[0]]},{direction},$)")))
            faces.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
        solids.append(add("FACETED_BREP('',{})".format(add(f"CLOSED_SHELL('',({','.join(faces)}))"))))
    for (x, y, z), radius in balls:
        place = add(f"AXIS2_PLACEMENT_3D('',{point((x, y, z))},$,$)")
        sphere = add(f"SPHERICAL_SURFACE('',{place},{float(radius)})")
        loop = add("VERTEX_LOOP('',{})".format(add(f"VERTEX_POINT('',{point((x, y, z - radius))})")))
        face = add("ADVANCED_FACE('',({}),{},.T.)".format(add(f"FACE_BOUND('',{loop},.T.)"), sphere))
        solids.append(add("MANIFOLD_SOLID_BREP('',{})".format(add(f"CLOSED_SHELL('',({face}))"))))
    more(add, solids)
    units = add(UNITS[unit]), add("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))")
    assigned = f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({', '.join(units)}))"
    context = add(f"(GEOMETRIC_REPRESENTATION_CONTEXT(3) {assigned} REPRESENTATION_CONTEXT('',''))")
    shape = add(f"SHAPE_REPRESENTATION('',({','.join(solids)}),{context})")
    purpose = add("APPLICATION_CONTEXT('design')")
    part = add(
        "PRODUCT('a','part #9999; it''s /* one','',({}))".format(add(f"PRODUCT_CONTEXT('',{purpose},'')"))
    )
    version = add(f"PRODUCT_DEFINITION_FORMATION('','',{part})")
    stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{purpose},'design')")
    owner = add(
        "PRODUCT_DEFINITION_SHAPE('','',{})".format(add(f"PRODUCT_DEFINITION('','',{version},{stage})"))
    )
    add(f"SHAPE_DEFINITION_REPRESENTATION({owner},{shape})")
    head = "FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n"
    head += "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));"
    data = "".join(f"#{number} = {text};\n" for number, text in enumerate(entities, 1))
    return f"ISO-10303-21;\nHEADER;\n{head}\nENDSEC;\nDATA;\n{data}ENDSEC;\nEND-ISO-10303-21;\n"
