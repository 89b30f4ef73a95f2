#include "bindings/mpi/type/recipe.h"

static int check(const struct mpi_arguments *arguments, struct mpi_recipe *recipe)
{
    for (size_t i = 0; i < LENGTH(arguments->numbers) && arguments->numbers[i].values.width; i++) {
        const struct mpi_argument *argument = &arguments->numbers[i];
        if (argument->count < 0 || argument->count > TYPE_BYTES_MAX / 64)
            return mpi_fail(MPI_ERR_COUNT, "a list cannot have %lld entries",
                            (long long)argument->count);
        if (argument->count > 0 && !argument->values.at)
            return mpi_fail(MPI_ERR_ARG, "argument %zu is null", i + 1);
        *(argument->values.width == sizeof(int) ? &recipe->int_count : &recipe->wide_count) +=
            argument->count;
    }
    struct mpi_type *type;
    if (arguments->type_count > 0 && !arguments->types)
        return mpi_fail(MPI_ERR_ARG, "the list of datatypes is null");
    for (MPI_Count i = 0; i < arguments->type_count; i++)
        TRY(mpi_type_get(arguments->types[i], &type));
    return MPI_SUCCESS;
}

/* The three lists share one allocation, which starts with the wide numbers. */
static int record(const struct mpi_arguments *arguments, struct mpi_recipe *recipe)
{
    recipe->wides =
        malloc(1 + recipe->wide_count * sizeof(MPI_Count) + arguments->type_count * sizeof(void *) +
               recipe->int_count * sizeof(int));
    if (!recipe->wides)
        return mpi_fail_memory("a datatype");
    recipe->types = (struct mpi_type **)(recipe->wides + recipe->wide_count);
    recipe->ints = (int *)(recipe->types + arguments->type_count);

    char *ints = (char *)recipe->ints, *wides = (char *)recipe->wides;
    for (size_t i = 0; i < LENGTH(arguments->numbers); i++) {
        const struct mpi_argument *argument = &arguments->numbers[i];
        char **end = argument->values.width == sizeof(int) ? &ints : &wides;
        if (argument->count > 0)
            *end = mempcpy(*end, argument->values.at, argument->count * argument->values.width);
    }
    for (; recipe->type_count < arguments->type_count; recipe->type_count++) {
        recipe->types[recipe->type_count] = mpi_type_at(arguments->types[recipe->type_count]);
        mpi_retain(&recipe->types[recipe->type_count]->object);
    }
    return MPI_SUCCESS;
}

int mpi_type_construct(mpi_builder *build, const struct mpi_arguments *arguments,
                       MPI_Datatype *newtype)
{
    struct mpi_type *type = NULL;
    struct mpi_recipe recipe = {.combiner = arguments->combiner, .large = arguments->large};
    TRY(check(arguments, &recipe));
    TRY(GIVEN(newtype));
    int error = build(arguments, &type);
    if (!error) {
        type->recipe = recipe;
        error = record(arguments, &type->recipe);
    }
    if (error)
        mpi_type_release(type);
    else
        *newtype = (MPI_Datatype)type;
    return error;
}

static int get_recipe(MPI_Datatype handle, bool large, const struct mpi_recipe **recipe)
{
    struct mpi_type *type;
    TRY(mpi_type_get(handle, &type));
    *recipe = &type->recipe;
    return type->recipe.large && !large
               ? mpi_fail(MPI_ERR_TYPE, "the datatype has large counts; use the _c function")
               : MPI_SUCCESS;
}

FUNCTION(Type_get_envelope, MPI_Datatype datatype, int *num_integers, int *num_addresses,
         int *num_datatypes, int *combiner)
{
    const struct mpi_recipe *recipe;
    ENSURE(get_recipe(datatype, false, &recipe));
    ENSURE(GIVEN(num_integers && num_addresses && num_datatypes && combiner));
    STORE(num_integers, recipe->int_count);
    STORE(num_addresses, recipe->wide_count);
    STORE(num_datatypes, recipe->type_count);
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

FUNCTION(Type_get_envelope_c, MPI_Datatype datatype, MPI_Count *num_integers,
         MPI_Count *num_addresses, MPI_Count *num_large_counts, MPI_Count *num_datatypes,
         int *combiner)
{
    const struct mpi_recipe *recipe;
    ENSURE(get_recipe(datatype, true, &recipe));
    ENSURE(GIVEN(num_integers && num_addresses && num_large_counts && num_datatypes && combiner));
    *num_integers = recipe->int_count;
    *num_addresses = recipe->large ? 0 : recipe->wide_count;
    *num_large_counts = recipe->large ? recipe->wide_count : 0;
    *num_datatypes = recipe->type_count;
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

static bool fits(MPI_Count count, const void *array, MPI_Count room)
{
    return count == 0 || (array && count <= room);
}

static int read_out(const struct mpi_recipe *recipe, int *ints, MPI_Count int_room,
                    MPI_Count *wides, MPI_Count wide_room, MPI_Datatype *types, MPI_Count type_room)
{
    if (recipe->combiner == MPI_COMBINER_NAMED)
        return mpi_fail(MPI_ERR_TYPE, "a predefined datatype has no contents");
    if (!fits(recipe->int_count, ints, int_room) || !fits(recipe->wide_count, wides, wide_room) ||
        !fits(recipe->type_count, types, type_room))
        return mpi_fail(MPI_ERR_ARG, "an array is null, or shorter than the envelope says");
    for (MPI_Count i = 0; i < recipe->int_count; i++)
        ints[i] = recipe->ints[i];
    for (MPI_Count i = 0; i < recipe->wide_count; i++)
        wides[i] = recipe->wides[i];
    for (MPI_Count i = 0; i < recipe->type_count; i++) {
        mpi_retain(&recipe->types[i]->object);
        recipe->types[i]->handles++;
        types[i] = recipe->types[i]->attributes.owner;
    }
    return MPI_SUCCESS;
}

FUNCTION(Type_get_contents, MPI_Datatype datatype, int max_integers, int max_addresses,
         int max_datatypes, int integers[], MPI_Aint addresses[], MPI_Datatype datatypes[])
{
    const struct mpi_recipe *recipe;
    ENSURE(get_recipe(datatype, false, &recipe));
    return RAISE(read_out(recipe, integers, max_integers, addresses, max_addresses, datatypes,
                          max_datatypes));
}

FUNCTION(Type_get_contents_c, MPI_Datatype datatype, MPI_Count max_integers,
         MPI_Count max_addresses, MPI_Count max_large_counts, MPI_Count max_datatypes,
         int integers[], MPI_Aint addresses[], MPI_Count large_counts[], MPI_Datatype datatypes[])
{
    const struct mpi_recipe *recipe;
    ENSURE(get_recipe(datatype, true, &recipe));
    return RAISE(read_out(recipe, integers, max_integers, recipe->large ? large_counts : addresses,
                          recipe->large ? max_large_counts : max_addresses, datatypes,
                          max_datatypes));
}
